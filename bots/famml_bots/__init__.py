"""Bots with a memory: one package a game."""
