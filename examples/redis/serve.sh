#!/bin/sh
# serve.sh SERVER CLIENT-COMMAND: one run outside rehone. Prints the client's rate.
export PORT=16379
"$1" --bind 127.0.0.1 --port $PORT --save '' >/dev/null &
until redis-cli -p $PORT ping >/dev/null 2>&1; do sleep 0.005; done
sh -c "$2" | tr '\r' '\n' | sed -n 's|.*: \([0-9.]*\) requests per second.*|rate: \1 ops/s|p'
redis-cli -p $PORT shutdown nosave
wait
