# shellcheck shell=bash
# Bash completion for shakedown. It reads commands, options and choices from the program, so that it
# is true to whichever version is run. Anything else completes as a file name.

_shakedown() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 command=${COMP_WORDS[1]} help words
    # Bash cuts --format=json into three words.
    if [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi
    if [[ $current == = ]]; then current=; fi
    if ((COMP_CWORD == 1)); then command=; fi
    help=$("$program" ${command:+"$command"} --help 2>/dev/null) || return

    if [[ $current == -* ]]; then
        words=$(sed -nE 's/^ {2,10}(-[a-z], *)?(--[a-z-]+).*/\2/p' <<<"$help")
    elif [[ -z $command ]]; then
        words=$(sed -nE '/^subcommands:/I,/^$/s/^  ([a-z][a-z-]*).*/\1/p' <<<"$help")
    elif [[ $previous == --only ]]; then
        words=$("$program" list | grep -E '^[a-z]')
    elif [[ $previous == --* ]]; then
        words=$(sed -nE "s/^ +(-[a-z], *)?${previous//[^a-z-]/} [^ ]*\{([^}]*)\}.*/\2/p" <<<"$help")
    elif [[ $previous == run ]]; then
        words="quick full soak fabric"
    fi
    mapfile -t COMPREPLY < <(compgen -W "${words//,/ }" -- "$current")
}

complete -o default -F _shakedown shakedown
