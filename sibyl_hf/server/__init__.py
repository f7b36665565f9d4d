"""A server that speaks the Perspective API's protocol."""
