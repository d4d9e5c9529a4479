"""Each distinct triple of chosen distributions, written once."""
