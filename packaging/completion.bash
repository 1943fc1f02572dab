# shellcheck shell=bash
# Bash completion for aesbench. Every word comes from the program, so none can go stale.

_aesbench() {
  local program=${COMP_WORDS[0]} words
  local -a typed command=()
  # Bash splits words at ':' and '='; these are the words as the program will see them.
  read -ra typed <<<"${COMP_LINE:0:COMP_POINT}x"
  local current=${typed[-1]%x} previous=${typed[-2]}
  if ((${#typed[@]} > 2)) && [[ ${typed[1]} != -* ]]; then command=("${typed[1]}"); fi

  case $previous in
    --backend)
      words="all $("$program" list | awk '/^[a-z]+:/ { name = $1; sub(/:/, "", $1); print $1, name "all" }
        /^  [a-z]/ && $1 != "device" && $1 != "unavailable:" { print name $1 }')" ;;
    --set) words=$("$program" list | sed -n 's/^  --set \([^=]*=\).*/\1/p') ;;
    --cipher) words=$("$program" list --format json | grep -o 'aes-[0-9]*-[a-z]*' | sort -u) ;;
    --workload) words=$("$program" list | sed -n 's/^  --workload \([a-z][^ ]*\) .*/\1/p') ;;
    --unit) words="bytes bits messages cycles" ;;
    --direction) words="encrypt decrypt both" ;;
    --format)
      words="table csv json markdown"
      if [[ ${command[*]} == table ]]; then words="text markdown csv latex"; fi ;;
    --figure-size) words="column page" ;;
    reproduce) words="rixen wang-chu pilkington adams zynq all" ;;
    *)
      if [[ $current == -* ]]; then
        words=$("$program" "${command[@]}" --help | grep -o -- '--[a-z][a-z-]*' | sort -u)
      elif ((${#typed[@]} == 2)); then
        words=$("$program" --help | sed -n '/^Subcommands/I,$ s/^  \([a-z]*\) .*/\1/p')
      fi ;;
  esac
  local item=${current##*,} word
  local listed=${current%"$item"}
  COMPREPLY=()
  for word in $(compgen -W "$words" -- "$item"); do
    word=$listed$word
    COMPREPLY+=("${word#"${current%"${current##*[:=]}"}"}")
  done
}

complete -o default -F _aesbench aesbench
