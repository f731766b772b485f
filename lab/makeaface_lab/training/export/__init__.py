"""Conversion of networks to int8 TFLite files."""
