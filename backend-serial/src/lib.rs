//! The serial backend as a plugin file.

einkorn_abi::export_backend!(einkorn_host::Serial);
