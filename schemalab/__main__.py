from schemalab.cli import main

main(prog_name="schemalab")
