mkdir -p project/many && pushd project > /dev/null
seq 200 > text; chmod 640 text; touch -d '2020-01-02 03:04:05 UTC' text
ln text hard; ln -s text soft; mkfifo pipe; echo é > $'odd \xff'
echo start > sparse; truncate -s 524288 sparse; echo end >> sparse
for i in {1..40}; do echo $i > many/$i; done
echo "key=$KEY" > key; copy=$KEY; echo upper > /w/f
list=(a [7]=b); declare -A map=([x]=1 [y]=2); declare -ix n=3; declare -n ref=n
greet() { echo "hello from line $LINENO"; }
alias ll='echo alias'; trap 'echo caught' USR1; umask 027; set -o pipefail
echo ready
