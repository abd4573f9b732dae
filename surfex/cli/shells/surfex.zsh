# Completion of `git surfex` and `surfex`. In ~/.zshrc, after compinit:
#   eval "$(git surfex completion zsh)"

_git-surfex() {
    local line="${(j: :)words[1,CURRENT-1]} $QIPREFIX$PREFIX"
    local -a lines=("${(@f)$(git-surfex completion --line "$line" 2>/dev/null)}")
    compadd -- "${(@)lines[2,-1]}" || _files
}

# Zsh's completion of git finds the function by its name.
compdef _git-surfex surfex git-surfex
