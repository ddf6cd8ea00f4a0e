"""Meanings from outside the corpus: public knowledge and the curated glossary."""
