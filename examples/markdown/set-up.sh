# shellcheck shell=bash disable=SC2016
# pulldown-cmark, in Rust, with Debian's crates.
command -v cargo >/dev/null || install_packages cargo libclang-rt-14-dev
install_packages librust-pulldown-cmark-dev librust-getopts-dev
cp -R /usr/share/cargo/registry/pulldown-cmark-*/. "$1"
sed -i '/^\[dev-dependencies/,/^$/d; /^\[\[bench/,/^$/d' "$1/Cargo.toml"
mkdir "$1/.cargo"
printf '[source.crates-io]\nreplace-with = "debian"\n[source.debian]\ndirectory = "/usr/share/cargo/registry"\n' >"$1/.cargo/config.toml"

# document NAME COUNT FORMAT: the format gets each number twice.
document() { seq "$3" | awk -v format="$4" '{ printf format, $1, $1 % 97 }' >"$1/$2.md"; }
document "$1" prose 60000 'Paragraph %d has *some* emphasis, **strong** words and `code`,\nover two lines of part %d.\n\n'
document "$1" lists 50000 '- item %d\n  1. inner\n  2. more, with [a link](http://example.com/%d)\n\n'
document "$1" blocks 70000 '## Part %d\n\n```c\nif (a < %d && b) run();\n```\n\n> A quoted line.\n\n'
document "$1" tables 30000 '| name | size |\n|---|--:|\n| row %d | *%d* |\n| other | 2 |\n\n'
document "$1" references 40000 'See [part %d][%d] and ![a figure](f.png "its title").\n\n[7]: /seven\n\n'
document "$1" markup 50000 '<div class="n%d">\nraw\n</div>\n\nText &amp; <b>tags</b> &#%d1; and \\*escapes\\*.\n\n'
document "$1" notes 40000 '- [x] task %d is ~~not~~ done[^%d]\n\n[^5]: A "note" -- with dashes...\n\n'
document "$1" manual 40000 'Title %d\n=====\n\n    indented %d\n\n* * *\n\n> - quoted _list_ <http://example.com>  \n>   goes on\n\n'
