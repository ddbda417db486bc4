"""Words and senses: spelling, inflection and look-up."""
