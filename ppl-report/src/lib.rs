//! Plots, exports and HTML reports of posteriors.
