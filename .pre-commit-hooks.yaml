- id: branchline-check
  name: branchline check
  description: Find problems in Branchline flow files, without running their code.
  entry: branchline check
  language: python
  files: (^|/)flows/.*\.ya?ml$
  exclude: \.test\.ya?ml$
