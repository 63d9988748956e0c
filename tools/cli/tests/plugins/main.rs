//! How plugins are found, loaded and reported. The search happens once in a process, so each test starts its own.

#![cfg(target_os = "linux")]

mod bad_files;
mod choice;
mod configuration;
mod installation;
mod missing_drivers;
mod search;
mod settings;
mod telemetry;
mod versions;
