"""The Python API: a thin front on the same workflows as the app. Import its names from `schemalab`."""
