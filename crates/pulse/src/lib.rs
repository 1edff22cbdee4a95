//! Exact simulation of Eisman's threshold pulse neurons.
