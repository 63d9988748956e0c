//! Einkorn's kernel macros; use them through the einkorn crate
