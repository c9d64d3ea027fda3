// What the overdraw view adds to a pixel each time that it is shaded. Sums of it are exact in a half float.

const ONE_SHADING = 0.125;
