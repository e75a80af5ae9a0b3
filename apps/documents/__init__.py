"""The one way in for files, and the files of exhibits."""
