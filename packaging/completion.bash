# shellcheck shell=bash
# Bash completion for aesbench. The words come from the program, so that they do not go stale.

# The values that the help on stdin lists for an option, as `{a,b,c}` or as `a, b or c`.
_aesbench_values() {
  # A long option has its description on the next line.
  sed -zE 's/\n {10,}/  /g' |
    sed -nE -e "s/^  $1 \{(.*)\}.*/\1/p" \
      -e "s/^  $1 .*(  |: )(([a-z]+, )*[a-z]+) or ([a-z]+)$/\2,\4/p" | tr , ' '
}

_aesbench() {
  local program=${COMP_WORDS[0]} words
  local -a typed command=()
  # Bash splits words at ':' and '='; these are the words as the program will see them.
  read -ra typed <<<"${COMP_LINE:0:COMP_POINT}x"
  local current=${typed[-1]%x} previous=${typed[-2]}
  if ((${#typed[@]} > 2)) && [[ ${typed[1]} != -* ]]; then command=("${typed[1]}"); fi
  if [[ $previous == list && $current == -* ]]; then previous=; fi

  case $previous in
    --backend | list)
      words="all $("$program" list all | awk '/^[a-z]+:/ { name = $1; sub(/:/, "", $1); print $1, name "all" }
        /^  [a-z]/ && $1 != "device" && $1 != "unavailable:" { print name $1 }')" ;;
    --set) words=$("$program" list all | sed -n 's/^  --set \([^=]*=\).*/\1/p') ;;
    --cipher) words=$("$program" list --format json | sed -n '/^  "ciphers"/,/]/s/^    "\(.*\)".*/\1/p') ;;
    --workload) words=$("$program" list all | sed -n 's/^  --workload \([a-z][^ ]*\) .*/\1/p') ;;
    --figure-size) words="column page" ;;
    *)
      local help
      help=$("$program" "${command[@]}" --help 2>/dev/null)
      if [[ $current == -* ]]; then
        words=$(grep -o -- '--[a-z][a-z-]*' <<<"$help" | sort -u)
      elif ((${#typed[@]} == 2)); then
        words=$(sed -n '/^Subcommands/I,/^$/ s/^  \([a-z]*\) .*/\1/p' <<<"$help")
      elif [[ $previous == reproduce ]]; then
        words=$(sed -n 's/^  {\(.*\)}$/\1/p' <<<"$help" | tr , ' ')
      elif [[ $previous =~ ^--[a-z-]+$ ]]; then
        words=$(_aesbench_values "$previous" <<<"$help")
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
