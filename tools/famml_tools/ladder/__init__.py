"""Builds an upload for the AI Arena ladder."""
