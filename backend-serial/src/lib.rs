//! Einkorn's serial backend, as a plugin
