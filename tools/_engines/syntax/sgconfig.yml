# Without a file of ours, ast-grep would read the project's sgconfig.yml, and fail if that is broken.
ruleDirs: []
# A header may hold either language, and the C++ grammar also reads C.
languageGlobs:
  cpp: ["*.h", "*.hxx"]
