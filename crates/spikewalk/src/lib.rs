//! A discrete-event simulator for stochastic spiking networks that checks theory against simulation.
