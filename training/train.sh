#!/bin/sh
# The recipe of the model in models/. It rewrites that file, its hash and the parity fixture.
set -eu
usage="Usage: train.sh DATA_FOLDER WORK_FOLDER"
data=${1:?$usage} work=${2:?$usage} here=$(dirname "$0")
if [ -e "$work" ]; then
  echo "$work exists. Name a new folder: training would go on from the weights in it." >&2
  exit 1
fi
# Sums depend on the number of threads.
export OMP_NUM_THREADS=1 LC_ALL=C.UTF-8

"$here/fetch-packages.sh" "$work/system" system
python "$here/prepare.py" "$data" "$work" "$work"/system/*
python "$here/train.py" "$work" filter --steps 1500 --rate 3e-3
python "$here/train.py" "$work" filter --steps 2500 --rate 3e-3 --seed 8
python "$here/train.py" "$work" encoder --steps 2400 --rate 1.5e-4 --seed 9

"$here/fetch-packages.sh" "$work/web" web
python "$here/extend.py" "$work" "$work"/web/*
python "$here/train.py" "$work" filter --steps 2500 --rate 2e-3 --seed 10
python "$here/train.py" "$work" encoder --steps 600 --rate 6e-5 --seed 11
python "$here/export.py" "$work"
