subdir('links')
