//! Pixels and explanations: verdicts, diff images, causes, groups and the baseline file.

mod baseline_files;
mod canvas;
mod causes;
mod diff_command;
mod grouping;
mod noise;
mod pages;
mod shifts;
mod unrecorded;
mod unsteady;
mod waving_through;
