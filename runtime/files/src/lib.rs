//! Saves and loads Einkorn's views as NumPy and VTK files.
