"""What each recording command appends. Every function here works through a `Recorder`."""
