"""The commands that work on files. Each imports its method when it runs, so that `--help` stays quick."""
