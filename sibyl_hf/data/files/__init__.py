"""Read and write the files that users bring.

`reader` turns a name into a `Source`, whose rows come in batches from a `Table`: one class for each format. `writer`
writes batches to a new file, and `new_columns` gives a source back with more columns.

To add a format, name it in `formats.Format`, give it a `Table` and a function that writes it, and list those in
`reader._TABLES` and `writer._write_format`.
"""
