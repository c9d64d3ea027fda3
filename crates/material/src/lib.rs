//! Terrain layers, the rules that place them, and which shader a patch gets.
