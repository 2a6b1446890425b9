"""Trains the learned detector. See README.md in this folder."""
