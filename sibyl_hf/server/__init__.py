"""A moderation server that speaks the protocols of the Perspective API and of OpenAI's moderation API."""
