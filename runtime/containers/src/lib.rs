//! Hash maps, bit sets, dual views and further algorithms for Einkorn.
