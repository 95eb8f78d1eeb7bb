/**
 * The scripts put the words up to the cursor in this variable, one a line, as shells differ in how they pass
 * empty arguments. They get back lines of a word, a tab and a description. With none, they offer file names.
 */
export const WORDS_VARIABLE = "CODEXTOOLS_COMPLETE";

const bash = `
_codextools() {
  local line word words=() glue=
  # Bash splits --flag=value in three, and replaces only the value.
  for word in "\${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
    if [[ $word == = || $glue ]]; then words[\${#words[@]}-1]+=$word; else words+=("$word"); fi
    if [[ $word == = ]]; then glue=1; else glue=; fi
  done
  # Only now: with this IFS, bash 3.2 would join the slice above into one word.
  local IFS=$'\\n'
  COMPREPLY=()
  while read -r line; do
    line=\${line%%$'\\t'*}
    COMPREPLY+=("\${line#*=}")
  done < <(${WORDS_VARIABLE}="\${words[*]}" codextools completions bash 2>/dev/null)
}
complete -o default -F _codextools codextools
`;

const zsh = `
_codextools() {
  local -a found
  found=(\${(f)"$(${WORDS_VARIABLE}="\${(pj:\\n:)words[1,CURRENT]}" codextools completions zsh 2>/dev/null)"})
  if (( $#found )); then
    found=("\${(@)found/$'\\t'/:}")
    _describe codextools found
  else
    compset -P '--*='
    _files
  fi
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
compdef _codextools codextools
`;

const fish = `
function __codextools_complete
    set -l current (commandline -ct)
    set -lx ${WORDS_VARIABLE} (string join \\n -- (commandline -opc) | string collect)\\n"$current"
    set -g __codextools_found (codextools completions fish 2>/dev/null)
    set -q __codextools_found[1]
end
complete -c codextools -e
complete -c codextools -f -n __codextools_complete -a '$__codextools_found'
`;

const powershell = `
Register-ArgumentCompleter -Native -CommandName codextools -ScriptBlock {
    param($current, $command, $cursor)
    $before = $command.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor }
    $env:${WORDS_VARIABLE} = (@($before | ForEach-Object { $_.Extent.Text }) + $current) -join "\`n"
    try { $found = codextools completions powershell 2>$null } finally { $env:${WORDS_VARIABLE} = $null }
    foreach ($line in $found) {
        $word, $description = $line -split "\`t", 2
        if (-not $description) { $description = $word }
        [System.Management.Automation.CompletionResult]::new($word, $word, 'ParameterValue', $description)
    }
}
`;

/** By shell. Each begins with a line break, so it can be appended to a file that lacks its last one. */
export const SCRIPTS: Record<string, string> = { bash, zsh, fish, powershell };
