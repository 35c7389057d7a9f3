// Loops over the tiles of the counter x, and over the points of one tile.

#include "cases.h"

#define TILES(x, n, t) for (int x##t = 0; x##t < (n); x##t += (t))
#define POINTS(x, n, t) for (int x = x##t; x < MIN(x##t + (t), n); x++)
