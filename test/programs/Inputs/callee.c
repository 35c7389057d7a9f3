double weigh(double x) { return x * 0.75 + 1; }
