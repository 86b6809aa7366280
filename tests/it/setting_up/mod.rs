//! setting_up
