#!/usr/bin/env bash
# demo.sh EXAMPLE: optimises a copy of examples/EXAMPLE in build/demo.
set -euo pipefail
# shellcheck source=tools/packages.sh
. tools/packages.sh

if [ ! -f "examples/$1/rehone.yml" ]; then
	echo "There is no example '$1'. Choose from: $(cd examples && echo *)" >&2
	exit 2
fi
rehone=$PWD/build/rehone
project=build/demo/$1
set_up_example "$1" "$project"
cd "$project"
printf '\n$ cd %s\n$ cat rehone.yml\n%s\n$ rehone optimize\n' "$project" "$(cat rehone.yml)"
"$rehone" optimize
