# complete.zsh FOLDER LINE: presses Tab after LINE in a zsh that has the completions of FOLDER, and prints <THE RESULT>.
zmodload zsh/zpty
export COMPLETIONS=$1
zpty shell zsh -f -i
zpty -w shell 'fpath=($COMPLETIONS $fpath); autoload compinit; compinit -uD; bindkey -e
show() { zle complete-word; print -r -- "<$BUFFER>"; exit }; zle -N show; bindkey "^I" show; print "rea""dy"'
zpty -r shell output '*ready*'
zpty -w -n shell "$2"$'\t'
zpty -r shell
