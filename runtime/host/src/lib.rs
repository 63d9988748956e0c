//! Host memory and the serial and threaded executors of Einkorn
