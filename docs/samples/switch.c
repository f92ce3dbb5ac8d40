switch (a) {
  case 1: x++; break;
  case 2: x++; break;
  case 3: print(x); break;
}
switch (b) {
  case 1: x = 0; break;
  case 2: x = 0; break;
  case 3: print(x); break;
  case 4: print(x); break;
}
switch (c) {
  case 1: x = 0; break;
  case 2: x++; break;
  case 3: x = 0; break;
  case 4: x = 0; break;
}
