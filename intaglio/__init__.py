"""The examination methods: a typed library on arrays and files, with no database and no Django."""
