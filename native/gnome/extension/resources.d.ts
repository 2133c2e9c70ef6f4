declare module 'resource:///org/gnome/shell/*';
