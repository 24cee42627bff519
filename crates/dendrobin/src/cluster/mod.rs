//! The clustering job.
