#if __VERSION__ < 130
#define result gl_FragColor
#else
out vec4 result;
#endif
uniform vec4 color;

void main()
{
    result = color;
}
