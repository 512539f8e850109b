echo x >../x
