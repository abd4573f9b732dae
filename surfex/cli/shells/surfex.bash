# Completion of `git surfex` and `surfex`. In ~/.bashrc:  eval "$(git surfex completion bash)"

_git_surfex() {
    local lines word=${COMP_WORDS[COMP_CWORD]} candidate rest
    lines=$(git-surfex completion --line "${COMP_LINE:0:COMP_POINT}" 2>/dev/null) || return
    local typed=${lines%%$'\n'*} quoted=
    # Bash replaces only what follows an open quote, or else the last : or = (test ids have ::).
    case $word in
    [\'\"]*) word=${word:1} quoted=1 ;;
    *[!:=]*) ;;
    *) word= ;;
    esac
    COMPREPLY=()
    while IFS= read -r candidate; do
        rest=${candidate:${#typed}}
        [[ $quoted || ! $rest ]] || printf -v rest %q "$rest"
        COMPREPLY+=("$word$rest")
    done < <(tail -n +2 <<<"$lines")
    compopt +o nospace
}

# Git's own completion finds the function by its name.
complete -o default -F _git_surfex surfex git-surfex
