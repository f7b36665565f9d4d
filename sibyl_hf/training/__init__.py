"""The trainer, its batches, recipes, adaptive mixing and self-training."""
