//! Mistakes that only show across objects.
