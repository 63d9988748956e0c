//! Einkorn's threads backend, as a plugin
