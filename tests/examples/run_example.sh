#!/usr/bin/env bash
# Usage: run_example.sh cpu|cuda prints FILE COMMAND...
#        run_example.sh cpu|cuda reaches PERCENT COMMAND...
#        run_example.sh cpu|cuda passes - COMMAND...
set -euo pipefail

device=$1 check=$2 expected=$3
if [[ $device == cuda ]] && ! nvidia-smi -L 2>/dev/null | grep '^GPU'; then
  echo "skipped: there is no GPU"
  exit 77
fi

[[ $check != passes ]] || DNNSHIM_DEVICE=$device exec "${@:4}"
output=$(DNNSHIM_DEVICE=$device "${@:4}")
echo "$output"
if [[ $check == prints ]]; then
  diff --ignore-trailing-space "$expected" - <<<"$output"
elif ! [[ ${output##*$'\n'} =~ ^test\ accuracy:\ ([0-9]+)\.[0-9]%$ ]] ||
  ((BASH_REMATCH[1] < expected)); then
  echo "FAILED: the last line should give a test accuracy of $expected% or more"
  exit 1
fi
