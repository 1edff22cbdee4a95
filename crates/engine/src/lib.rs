//! Exact simulation of Gelenbe's random neural networks.
