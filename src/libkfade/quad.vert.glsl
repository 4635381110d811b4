#if __VERSION__ < 130
attribute vec2 corner;
#else
in vec2 corner;
#endif

void main()
{
    gl_Position = vec4(corner, 0.0, 1.0);
}
